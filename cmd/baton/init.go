package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/baton/baton/examples"
)

type initCommand struct {
	Dir string `arg:"" help:"The project's folder. It is made if need be, and no file in it is overwritten."`
}

func (c initCommand) Run() error {
	files, err := fs.ReadDir(examples.Starter(), ".")
	if err != nil {
		return err
	}
	// Looking first means that a refusal leaves nothing half written.
	for _, file := range files {
		path := filepath.Join(c.Dir, file.Name())
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s is there already; nothing was written", path)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := os.CopyFS(c.Dir, examples.Starter()); err != nil {
		return err
	}
	for _, file := range files {
		fmt.Println("wrote", filepath.Join(c.Dir, file.Name()))
	}
	fmt.Println("\nIn that folder, `baton test` plays its scenarios, and `baton up --watch` runs it.")
	return nil
}
