package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/baton/baton/examples"
	"github.com/baton/baton/internal/sandbox"
	"github.com/baton/baton/internal/scenario"
	"github.com/baton/baton/internal/store"
)

type testCommand struct {
	Paths      []string `arg:"" optional:"" default:"." sep:"none" name:"path" help:"Scenario files, or folders to search for *.test.yaml."`
	Verbose    bool     `short:"v" help:"Print the exchange of every scenario, not only of one that fails."`
	Partitions int      `default:"1" help:"Spread instances over this many partitions, as a cluster does."`
}

func (c testCommand) Run(ctx context.Context) error {
	if c.Partitions < 1 || c.Partitions > store.MaxPartitions {
		fmt.Fprintln(os.Stderr, "baton: --partitions is from 1 to", store.MaxPartitions)
		return exitStatus(2)
	}
	suite := scenario.Suite{Options: sandbox.Options{Partitions: c.Partitions}, Out: os.Stdout, Verbose: c.Verbose}
	if status := suite.Run(ctx, c.Paths...).Status(); status != 0 {
		return exitStatus(status)
	}
	return nil
}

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
