package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton/bench/bare"
	"github.com/baton/baton/bench/peers"
	"github.com/baton/baton/bench/rig"
	"github.com/baton/baton/bench/tender"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// contender is an engine, set up in one way.
type contender struct {
	name string
	// inFlight is the number of tenders at a time with which it does best.
	inFlight int
	start    func(r *run, m *tender.Market, dir string) (tender.Engine, error)
}

// toBeat runs first in each round, and the others are also given as ratios to it.
const toBeat = "restate-one-step"

var contenders = []contender{
	{toBeat, tender.InFlight, peer(peers.Restate, true)},
	{"baton", tender.InFlight, batonOn(rig.Up, rig.Singly)},
	{"baton-go-client", 8 * tender.InFlight, batonOn(rig.Up, rig.GoClient)},
	{"baton-nats", 8 * tender.InFlight, batonOn(rig.UpWithNATS, rig.OverNATS)},
	{"baton-batches", 8 * tender.InFlight, batonOn(rig.Up, rig.InBatches)},
	{"restate", tender.InFlight, peer(peers.Restate, false)},
	{"dbos", 8, peer(peers.DBOS, false)},
	{"temporal", 32, peer(peers.Temporal, false)},
	{"baton-cluster", tender.InFlight, batonOn(rig.Cluster, rig.Singly)},
	{"baton-cluster-batches", 8 * tender.InFlight, batonOn(rig.Cluster, rig.InBatches)},
	{"bare", 8 * tender.InFlight, func(_ *run, m *tender.Market, dir string) (tender.Engine, error) { return bare.Loop(m, dir) }},
}

func peer(start func(*tender.Market, peers.Setting) (tender.Engine, error), oneStep bool) func(*run, *tender.Market, string) (tender.Engine, error) {
	return func(r *run, m *tender.Market, dir string) (tender.Engine, error) {
		return start(m, peers.Setting{Cache: r.cache, Dir: dir, OneStep: oneStep})
	}
}

func batonOn(start func(context.Context, rig.Setting, *batonv1.ApplyRequest) (*rig.Baton, error), way rig.Way) func(*run, *tender.Market, string) (tender.Engine, error) {
	return func(r *run, m *tender.Market, dir string) (tender.Engine, error) {
		b, err := start(m.Context, rig.Setting{Bin: r.bin, Dir: dir}, rig.TenderProject())
		if err != nil {
			return nil, err
		}
		tenders := rig.NewTenders(b, m)
		if err := tenders.Connect(way); err != nil {
			b.End()
			return nil, err
		}
		return tenders, nil
	}
}

type score struct {
	tender.Throughput
	p50, p99 float64
}

// contest measures each chosen contender once.
func (r *run) contest(ctx context.Context) error {
	var mark *score
	for _, c := range contenders {
		if !r.chosen(c.name, "tenders") {
			continue
		}
		var s score
		if err := inNewFolder(func(dir string) (err error) { s, err = r.score(ctx, c, dir); return err }); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		note := func(name string, value float64) { r.sheet.Note(c.name+": "+name, value) }
		note("tenders a second", s.PerSecond)
		note("p50, ms", s.p50)
		note("p99, ms", s.p99)
		note("server CPU a tender, ms", s.Server)
		note("driver CPU a tender, ms", s.Driver)
		if c.name == toBeat {
			mark = &s
		} else if mark != nil {
			note("tenders a second, times "+toBeat, s.PerSecond/mark.PerSecond)
			note("p50, times "+toBeat, s.p50/mark.p50)
			note("p99, times "+toBeat, s.p99/mark.p99)
		}
	}
	return nil
}

func (r *run) score(ctx context.Context, c contender, dir string) (s score, err error) {
	market := tender.NewMarket(ctx)
	defer market.Fail(nil)
	engine, err := c.start(r, market, dir)
	if err != nil {
		return s, err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	// The first is to warm up. Latency comes before throughput, whose aftermath would be charged to it.
	if _, _, err = market.Latency(engine, r.phase/10); err != nil {
		return s, err
	}
	if s.p50, s.p99, err = market.Latency(engine, r.phase/2); err != nil {
		return s, err
	}
	s.Throughput, err = market.Throughput(engine, c.inFlight, r.phase)
	return s, err
}
