// Package config gives flags their defaults from a TOML file.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/alecthomas/kong"
)

// Flag is the name of the flag that names the file.
const Flag = "config"

// A File holds the values of flags: for any command that has the flag, and in
// a table for one command. It is a kong.Resolver.
type File struct {
	// Path is where it is, or would be.
	Path   string
	Exists bool
	// Used lists the flags that the command has taken from it.
	Used []string

	values map[string]any
}

// Read opens the file that is named, or else any in the user's own folder. The
// working folder is never searched: a file there could send questions to a server.
func Read(path string, app *kong.Application) (*File, error) {
	f := &File{Path: path}
	if path == "" {
		dir, err := os.UserConfigDir()
		if err != nil {
			return f, nil //nolint:nilerr // a user without a home has no such file
		}
		f.Path = filepath.Join(dir, "cure", "config.toml")
	}
	text, err := os.ReadFile(f.Path)
	if path == "" && errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if err != nil {
		return nil, fmt.Errorf("the config file cannot be read: %w", err)
	}
	f.Exists = true
	if err := toml.Unmarshal(text, &f.values); err != nil {
		return nil, fmt.Errorf("%s: %w; write a flag as in: model = \"qwen2.5-7b\"", f.Path, err)
	}
	return f, f.check(f.values, "", app.Node, app.Children)
}

// check holds a table against the flags of some commands.
func (f *File) check(values map[string]any, table string, root *kong.Node, commands []*kong.Node) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		i := slices.IndexFunc(commands, func(c *kong.Node) bool { return c.Name == key })
		if inner, isTable := values[key].(map[string]any); isTable {
			if i < 0 || table != "" {
				return fmt.Errorf("%s: [%s%s] is not a command: see `cure --help`", f.Path, table, key)
			}
			if err := f.check(inner, key+".", root, commands[i:i+1]); err != nil {
				return err
			}
			continue
		}
		known := false
		for _, node := range append([]*kong.Node{root}, commands...) {
			known = known || slices.ContainsFunc(node.Flags, func(flag *kong.Flag) bool { return flag.Name == key })
		}
		if !known || key == Flag || key == "help" || key == "version" {
			return fmt.Errorf("%s: %s%s is not a flag that can be set here: use a long name from --help without its leading dashes, such as max-tokens", f.Path, table, key)
		}
	}
	return nil
}

// Validate implements kong.Resolver.
func (f *File) Validate(*kong.Application) error { return nil }

// Resolve implements kong.Resolver. It is not asked about flags on the command line.
func (f *File) Resolve(ctx *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	value := f.values[flag.Name]
	if ctx.Selected() != nil {
		if table, _ := f.values[ctx.Selected().Name].(map[string]any); table[flag.Name] != nil {
			value = table[flag.Name]
		}
	}
	if _, isTable := value.(map[string]any); value == nil || isTable {
		return nil, nil
	}
	// Each value is read as the text that it would be on the command line.
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	if isList && !flag.IsSlice() {
		return nil, fmt.Errorf("%s gives it a list, and it takes one value", f.Path)
	}
	var texts []string
	target := reflect.New(flag.Target.Type()).Elem()
	for _, item := range items {
		text := fmt.Sprint(item)
		if err := flag.Mapper.Decode(&kong.DecodeContext{Value: flag.Value, Scan: kong.Scan().PushTyped(text, kong.FlagValueToken)}, target); err != nil {
			return nil, fmt.Errorf("in %s: %w", f.Path, err)
		}
		if flag.Enum != "" && !flag.EnumMap()[text] {
			return nil, fmt.Errorf("in %s: must be one of %s, and not %q", f.Path, flag.Enum, text)
		}
		texts = append(texts, text)
	}
	f.Used = append(f.Used, fmt.Sprintf("--%s=%s", flag.Name, strings.Join(texts, ",")))
	if !flag.IsSlice() {
		return texts[0], nil
	}
	list := []any{}
	for _, element := range target.Seq2() {
		list = append(list, element.Interface())
	}
	return list, nil
}
