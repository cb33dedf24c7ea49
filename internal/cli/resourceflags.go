package cli

import "cure/llm/llama"

// resourceFlags say what a chat model may use.
type resourceFlags struct {
	Device      llama.Target `group:"Resources" default:"auto" enum:"auto,cpu,cuda" help:"${device}"`
	GPULayers   *int         `group:"Resources" name:"gpu-layers" placeholder:"N" help:"Layers of the chat model on the GPU (default: all that fit)."`
	Parallel    int          `group:"Resources" placeholder:"N" help:"Replies generated at once (default: 16 on a CPU, up to 64 on each GPU, or what suits the server)."`
	Threads     int          `group:"Resources" placeholder:"N" help:"Compute threads (default: all available cores)."`
	Ctx         int          `group:"Resources" placeholder:"TOKENS" help:"Most tokens in one conversation (default: what the settings can need)."`
	CacheTokens int          `group:"Resources" placeholder:"TOKENS" help:"Size of the KV cache (default: up to 2 GiB or one conversation, or what a GPU has room for)."`
	KVType      llama.KVType `group:"Resources" name:"kv-type" placeholder:"TYPE" help:"Precision of the KV cache: f16 (default), q8_0 or q4_0."`

	BatchTokens int             `group:"Tuning" placeholder:"TOKENS" help:"Most tokens in one pass through the model (default: 256, or 512 on a GPU)."`
	KVLayout    llama.KVLayout  `group:"Tuning" name:"kv-layout" placeholder:"LAYOUT" help:"How conversations share the KV cache: unified or streams (default: streams on a GPU with room for them)."`
	Attention   llama.Attention `group:"Tuning" placeholder:"KERNEL" help:"How attention is computed: grouped (default on a CPU), or llama.cpp's flash or plain."`
	NoRepack    bool            `group:"Tuning" help:"Use the weights as they lie in the file: slower, in less memory."`
}

func (f resourceFlags) options(e *env) llama.Options {
	return llama.Options{
		Device: f.Device, GPULayers: f.GPULayers, Parallel: f.Parallel, Threads: f.Threads, Context: f.Ctx, CacheTokens: f.CacheTokens, KVType: f.KVType,
		BatchTokens: f.BatchTokens, KVLayout: f.KVLayout, Attention: f.Attention, NoRepack: f.NoRepack, Warn: e.display.Warn,
	}
}
