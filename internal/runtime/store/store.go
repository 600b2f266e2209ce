// Package store is Baton's place in NATS JetStream: its streams and subjects, and every way in and
// out of them. docs/storage.md describes what is stored and what is guaranteed.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

// MaxPartitions bounds Options.Partitions. Each costs ten streams, and divides every batch.
const MaxPartitions = 64

// Options say where the store is: in Dir, or at URL.
type Options struct {
	// Dir is the data folder of an embedded server. It is locked while the store is open.
	Dir string
	// Listen is a host:port on which the embedded server takes NATS clients, with no
	// authentication. Empty opens no port.
	Listen string

	// URL names the servers of a cluster, with commas between them.
	URL string
	// Credentials is the path of a NATS credentials file, or of a user's NKey seed.
	Credentials string
	// Connect adds to the options of the connection, for TLS and other ways to sign in.
	Connect []nats.Option

	// Machine is set by a process that runs only that service. It then waits for the store, creates nothing,
	// and cannot Call or measure the Load. Only the history service can Ask.
	Machine machine.Service
	// Existing is for commands that only look at a store. It is an error if there is none, and its format is not raised.
	Existing bool
	// KeepTokens is for a restore. The store then accepts the tokens of the one that was copied, besides its own.
	KeepTokens bool
	// Unchecked skips the check for damage, for a caller that acknowledges nothing and copies nothing.
	Unchecked  bool
	acceptLoss bool
	// Partitions is for a new store; an existing one must have that many. 0 takes what there is,
	// and gives a new store 1, or 4 on a cluster.
	Partitions int
	// Replicas is for a new store. 0 means 1, or 3 on a cluster.
	Replicas  int
	Retention Retention
	// DiskLimit is how many bytes the store may take. 0 asks the server, which may not know.
	DiskLimit int64
	Logger    *slog.Logger
}

// Store is an open connection to Baton's streams. It is safe for concurrent use.
type Store struct {
	options    Options
	logger     *slog.Logger
	server     *embedded // nil with Options.URL
	conn       *nats.Conn
	connection connection
	log        *jetLog
	bucket     jetstream.KeyValue
	metadata   *recordv1.StoreMetadata
	replicas   int
	origin     *Origin // set while a restore fills the store

	inlets  map[machine.Address]*inlet
	replies *replies

	erasures *Erasures

	marks          marks
	servers        servers
	clock          serverClock
	mended         atomic.Int64
	repaired       []Finding // for AcceptLoss
	countObjectsAt time.Time
	failed         context.Context
	fail           context.CancelCauseFunc
	background     sync.WaitGroup

	// ctx ends with Close.
	ctx       context.Context
	cancel    context.CancelFunc
	closeOnce sync.Once
}

// Open opens the store, creates whatever it lacks, and mends what is damaged or returns a LossError. It waits
// for NATS until ctx ends, and any number of processes may call it at once.
func Open(ctx context.Context, options Options) (*Store, error) { return open(ctx, options, nil) }

func open(ctx context.Context, options Options, origin *Origin) (*Store, error) {
	switch {
	case (options.Dir == "") == (options.URL == ""):
		return nil, errors.New("give either a data folder or a NATS URL")
	case options.Partitions < 0 || options.Partitions > MaxPartitions:
		return nil, fmt.Errorf("the number of partitions must be from 1 to %d, not %d", MaxPartitions, options.Partitions)
	case options.Replicas < 0 || options.Replicas > 5:
		return nil, fmt.Errorf("the number of replicas must be from 1 to 5, not %d", options.Replicas)
	case min(cmp.Or(options.Retention.Deliveries, time.Second), cmp.Or(options.Retention.History, time.Second)) < time.Second:
		return nil, errors.New("a retention must be at least 1s")
	}
	s := &Store{options: options, origin: origin, logger: cmp.Or(options.Logger, slog.Default())}
	s.erasures = newErasures(s)
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.failed, s.fail = context.WithCancelCause(context.Background())
	if err := s.open(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) open(ctx context.Context) (err error) {
	if s.options.Dir != "" {
		if s.server, err = startEmbedded(ctx, s.options, s.logger); err != nil {
			return err
		}
		if s.marks.file, s.marks.byStream, err = openMarksFile(s.options.Dir); err != nil {
			return err
		}
	}
	if err := s.Await(ctx, s.connect); err != nil {
		return err
	}
	if s.log, err = newJetLog(s.conn, &s.connection, &writeGuard{store: s}); err != nil {
		return err
	}
	if s.server == nil {
		s.background.Go(s.leaveCutOffServers)
	}
	enter := s.layOut
	if s.options.Machine != "" {
		enter = s.join
	}
	if err := s.Await(ctx, func(ctx context.Context) error { return s.explainRefusal(enter(ctx)) }); err != nil {
		return err
	}
	s.inlets = map[machine.Address]*inlet{}
	for _, address := range s.Addresses() {
		s.inlets[address] = &inlet{ctx: s.ctx, stream: InputStream(s.log, address)}
	}
	if s.server == nil {
		if err := s.Await(ctx, s.readClock); err != nil {
			return err
		}
		go s.watchServers()
		s.background.Go(s.followClock)
	}
	if s.options.Machine != "" && s.options.Machine != machine.History {
		return nil
	}
	if s.replies, err = listenForReplies(s.conn, s.options.Machine); err != nil || s.options.Machine != "" || s.options.Unchecked || s.origin != nil {
		return err
	}
	return s.checkAndWatch(ctx)
}

func (s *Store) checkAndWatch(ctx context.Context) error {
	var inspectedOn context.Context
	err := s.Await(ctx, func(ctx context.Context) error {
		inspectedOn = s.connection.lasts()
		return s.repair(ctx)
	})
	if err != nil {
		return err
	}
	if !s.options.Existing {
		if err := s.upgrade(ctx); err != nil {
			return err
		}
	}
	s.log.guard.guardInputs(inspectedOn)
	s.background.Go(func() { s.watch(inspectedOn) })
	if s.server != nil {
		s.background.Go(func() { s.server.supervise(s.ctx) })
	} else {
		s.background.Go(s.retryInputs)
	}
	return nil
}

// Close ends all calls under way and stops an embedded server. Stop the services first.
func (s *Store) Close() {
	s.closeOnce.Do(func() {
		s.cancel()
		if s.conn != nil {
			s.conn.Close()
		}
		s.background.Wait()
		if f := s.marks.file; f != nil {
			_, _ = f.sync(), f.file.Close() // Marks may lag.
		}
		if s.server != nil {
			s.server.stop()
		}
	})
}

// Partitions is how many each service has.
func (s *Store) Partitions() int { return int(s.metadata.Partitions) }

// ID tells this store from any other, a restored copy included.
func (s *Store) ID() string { return s.metadata.Id }

// Ancestors are the stores that this one descends from by restores, oldest first.
func (s *Store) Ancestors() []*recordv1.StoreMetadata_Ancestor { return s.metadata.Ancestors }

// Metadata describes the store.
func (s *Store) Metadata() *recordv1.StoreMetadata { return proto.CloneOf(s.metadata) }

// Created is when the store was made.
func (s *Store) Created() time.Time { return time.Unix(0, s.metadata.Created).UTC() }

// Replicas is how many servers hold each stream.
func (s *Store) Replicas() int { return s.replicas }

// Embedded reports whether the server is in this process, which then holds the folder's lock.
func (s *Store) Embedded() bool { return s.server != nil }

// URL is where other processes can connect, or empty if they cannot.
func (s *Store) URL() string {
	if s.server != nil && s.options.Listen != "" {
		return s.server.current.Load().ClientURL()
	}
	return s.options.URL
}

// Connected reports whether NATS can be reached just now.
func (s *Store) Connected() bool { return s.conn.IsConnected() }

// Log is the store as a partition sees it.
func (s *Store) Log() Log { return s.log }

// JetStream is for what the gateway keeps beside the streams, such as files.
func (s *Store) JetStream() jetstream.JetStream { return s.log.js }

// Addresses lists every partition of every service.
func (s *Store) Addresses() (all []machine.Address) {
	for _, service := range machine.Services() {
		for partition := range s.Partitions() {
			all = append(all, machine.Address{Service: service, Partition: partition})
		}
	}
	return all
}

func (s *Store) address(service machine.Service, home machine.Home) machine.Address {
	return machine.Address{Service: service, Partition: home.Partition(s.Partitions())}
}
