package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/baton/baton"
)

type filesCommand struct {
	Upload   uploadCommand   `cmd:"" help:"Store a file, and print the id that stands for it in data."`
	Download downloadCommand `cmd:"" help:"Write a file to standard output."`
}

type uploadCommand struct {
	Path string `arg:"" help:"The file."`
	clientFlags
}

func (c *uploadCommand) Run(ctx context.Context) error {
	content, err := os.ReadFile(c.Path)
	if err != nil {
		return err
	}
	return c.withClient(func(client *baton.Client) error {
		id, err := client.Upload(ctx, filepath.Base(c.Path), content)
		if err != nil {
			return err
		}
		if c.JSON {
			return printJSON(map[string]string{"id": id})
		}
		fmt.Println(id)
		return nil
	})
}

type downloadCommand struct {
	ID string `arg:"" help:"The file's id."`
	clientFlags
}

func (c *downloadCommand) Run(ctx context.Context) error {
	return c.withClient(func(client *baton.Client) error { return client.Download(ctx, c.ID, os.Stdout) })
}
