package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/baton/baton/internal/domain/backup"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/runtime/machine"
	"github.com/baton/baton/internal/runtime/store"
	"github.com/baton/baton/services"
)

type backupCommand struct {
	File string `arg:"" help:"Where to write it, or - for standard output. It holds the key that signs tokens."`
	Keep count  `placeholder:"N" help:"For a schedule: write a dated file into the folder that is given, and then delete all but the newest N there."`
	Data string `env:"BATON_DATA" placeholder:"DIR" help:"The data folder of a baton up that is not running."`
	natsFlags
	clientFlags
}

func (c *backupCommand) Run(ctx context.Context) error {
	path, err := c.destination(time.Now())
	if err != nil {
		return err
	}
	if path == "-" {
		_, err := c.copyTo(ctx, os.Stdout)
		return err
	}
	var summary backup.Summary
	err = writeWhole(path, func(file *os.File) (err error) {
		summary, err = c.copyTo(ctx, file)
		return err
	})
	if err != nil {
		return err
	}
	if c.Keep > 0 {
		if err := errors.Join(pruneBackups(path, int(c.Keep)), c.recordSuccess(ctx)); err != nil {
			return fmt.Errorf("%s is whole, but: %w", path, err)
		}
	}
	if c.JSON {
		return printJSON(summary)
	}
	fmt.Printf("%s has all that was acknowledged before %s.\n", path, summary.Taken.Format(time.RFC3339))
	return nil
}

// copyTo reads the backup as it passes, so that success means that it is whole.
func (c *backupCommand) copyTo(ctx context.Context, to io.Writer) (backup.Summary, error) {
	source, err := c.open(ctx)
	if err != nil {
		return backup.Summary{}, err
	}
	defer source.Close()
	return backup.Check(io.TeeReader(source, to))
}

func (c *backupCommand) open(ctx context.Context) (io.ReadCloser, error) {
	if c.Data == "" && c.NATS == "" {
		if c.Token == "" {
			return nil, errors.New("give the operator's token in BATON_TOKEN, a cluster with --nats, or the data folder of a stopped `baton up` with --data")
		}
		return c.download(ctx)
	}
	options := c.store()
	options.Dir, options.Existing, options.Logger = c.Data, true, warnings()
	starting, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	s, err := store.Open(starting, options)
	if errors.Is(err, store.ErrLocked) {
		if c.Token != "" {
			return c.download(ctx)
		}
		return nil, fmt.Errorf("`baton up` is running on %s, so ask it: set BATON_URL, and BATON_TOKEN to what `baton token operator --data %s` prints",
			c.Data, shellWord(c.Data))
	} else if err != nil {
		return nil, err
	}
	if format := s.Metadata().Format; format < machine.Format {
		fmt.Fprintf(os.Stderr, "baton: the store has format %d, and this backup will have format %d; to be able to go back, take one with the release that runs the store\n",
			format, machine.Format)
	}
	r, w := io.Pipe()
	go func() {
		err := backup.Take(ctx, s, w)
		s.Close()
		w.CloseWithError(err)
	}()
	return r, nil
}

func (c *backupCommand) download(ctx context.Context) (io.ReadCloser, error) {
	body, _, err := c.get(ctx, "/v1/backup")
	return body, err
}

type restoreCommand struct {
	File string `arg:"" help:"What baton backup wrote, a folder for its newest dated backup, or - for standard input."`
	Data string `env:"BATON_DATA" placeholder:"DIR" help:"A new data folder, for baton up."`
	natsFlags
	Partitions int        `env:"BATON_PARTITIONS" placeholder:"N" help:"By default as many as the backup has."`
	Replicas   int        `env:"BATON_REPLICAS" placeholder:"N" help:"Servers that hold each stream: 1, or 3 on a cluster."`
	KeepTokens bool       `help:"Also accept the tokens issued before the backup, even those revoked since. For when the original is gone."`
	Check      bool       `help:"Only check that the backup is whole."`
	JSON       bool       `help:"Print JSON, for programs."`
	Limits     limitFlags `embed:"" group:"Limits of the work under way, which runs here if the partitions change"`
}

func (c *restoreCommand) Run(ctx context.Context) (err error) {
	if !c.Check && (c.Data == "") == (c.NATS == "") {
		return errors.New("give either a new data folder with --data, or a cluster with --nats")
	}
	if c.File, err = newestBackup(c.File); err != nil {
		return err
	}
	source := os.Stdin
	if c.File != "-" {
		if source, err = os.Open(c.File); err != nil {
			return err
		}
		defer source.Close()
	}
	var summary backup.Summary
	if c.Check {
		summary, err = backup.Check(source)
	} else {
		into, limits := c.store(), c.Limits.limits()
		into.Dir, into.Partitions, into.Replicas, into.Logger = c.Data, c.Partitions, c.Replicas, warnings()
		into.KeepTokens = c.KeepTokens
		machines := services.Machines(services.Options{Compiler: directory.NewCompiler(nil, limits), Limits: limits})
		summary, err = backup.Restore(ctx, source, into, machines)
		summary.Partitions = cmp.Or(c.Partitions, summary.Partitions)
	}
	switch taken := summary.Taken.Format(time.RFC3339); {
	case err != nil:
		return fmt.Errorf("%s: %w", c.File, err)
	case c.JSON:
		return printJSON(summary)
	case c.Check:
		fmt.Printf("The backup of %s is whole. Partitions: %d. Files: %d.\n", taken, summary.Partitions, summary.Files)
	default:
		fmt.Printf("Restored the backup of %s. Partitions: %d. Files: %d.\n", taken, summary.Partitions, summary.Files)
		if c.KeepTokens {
			fmt.Println("The old tokens are accepted. Revoke again any that were revoked after the backup.")
		} else {
			fmt.Println("The old tokens are not accepted: issue new ones, or restore elsewhere with --keep-tokens.")
		}
	}
	return nil
}

func warnings() *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
}
