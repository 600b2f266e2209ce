// Package examples holds the example projects that the baton command carries with it.
package examples

import (
	"embed"
	"io/fs"
)

//go:embed starter field-service
var projects embed.FS

// Starter is the project that `baton init` writes.
func Starter() fs.FS { return folder("starter") }

// FieldService is the project that `baton demo` runs.
func FieldService() fs.FS { return folder("field-service") }

func folder(name string) fs.FS {
	sub, _ := fs.Sub(projects, name) // Sub fails only on a malformed name.
	return sub
}
