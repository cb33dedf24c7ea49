package engine

// A Token is an index into the model's vocabulary.
type Token = int32

// A Slot names one sequence of the KV cache, from 0 to Config.Slots-1.
type Slot int

// An Entry appends one token to a slot.
type Entry struct {
	Slot  Slot
	Token Token
	// Pos is the number of tokens that the slot holds before this one.
	Pos int
	// Logits asks for the distribution of the token that follows.
	Logits bool
}

// A Decoder is a model with a KV cache. Only the engine's goroutine calls it,
// and never beyond the limits in Config.
type Decoder interface {
	// Step evaluates a batch and returns one row of logits for each entry
	// that asked for one, in order. The rows are valid until the next Step.
	Step(batch []Entry) ([][]float32, error)
	// Fork gives the empty slot to the first n tokens of the slot from.
	Fork(from, to Slot, n int)
	// Trim drops all but the first keep tokens of a slot.
	Trim(s Slot, keep int)
}

// Config describes a Decoder's limits.
type Config struct {
	// Parallel is the most replies generated at once. It is at most Slots
	// and at most Batch.
	Parallel int
	// Slots is the number of sequences that the cache tells apart. Those
	// beyond Parallel keep conversations between their turns.
	Slots int
	// Batch is the most entries in one Step.
	Batch int
	// Tile, if above 1, is the number of entries that the Decoder computes
	// together. Those left over in a batch cost far more each.
	Tile int
	// Gap is the most idle slots in a row that Streams fills. Beyond that,
	// another pass through the model is cheaper.
	Gap int
	// Capacity is the most tokens that all slots hold together.
	Capacity int
	// Window is the most tokens in one conversation, at most Capacity.
	Window int
	// NoReuse is for caches that cannot be forked or rewound: every prompt
	// is evaluated in full, and Trim only ever empties a slot.
	NoReuse bool
	// Threads is the number of cores that sample.
	Threads int
	// Ends reports whether a token ends a reply.
	Ends func(Token) bool
}

// leftOver returns the entries to leave out of a batch so that it is made of
// whole tiles. That is never over a fifth: where memory is the bottleneck, a
// step takes as long without them.
func (c Config) leftOver(size int) int {
	if over := size % max(c.Tile, 1); 5*over <= size {
		return over
	}
	return 0
}
