package store

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	readClockEvery = 10 * time.Second
	// clockTolerance is how far this machine's clock may seem to be out and still be used, since it is the more exact.
	clockTolerance = 2 * time.Second
)

// serverClock tells the time by the NATS servers, which stamp the input and so decide when a timer is due.
type serverClock struct{ last atomic.Pointer[clockReading] }

type clockReading struct{ server, heard time.Time }

// hear takes what a server's clock showed between two instants. A slow answer says too little.
func (c *serverClock) hear(server, asked, heard time.Time) {
	if !server.IsZero() && heard.Sub(asked) < clockTolerance/2 {
		c.last.Store(&clockReading{server, heard})
	}
}

// at counts on from the last reading by the monotonic clock, so setting this machine's clock changes nothing.
func (c *serverClock) at(local time.Time) time.Time {
	if last := c.last.Load(); last != nil {
		if server := last.server.Add(local.Sub(last.heard)); server.Sub(local).Abs() > clockTolerance {
			return server
		}
	}
	return local
}

// Now is the time by the NATS servers' clocks. Use it for whatever is compared with the time of a step.
func (s *Store) Now() time.Time { return s.clock.at(time.Now()) }

// readClock asks for the one stream that every service may look at.
func (s *Store) readClock(ctx context.Context) error {
	asked := time.Now()
	info, err := s.streamInfo(ctx, "KV_"+bucketName)
	if err == nil {
		s.clock.hear(info.TimeStamp, asked, time.Now())
	}
	return err
}

func (s *Store) followClock() {
	for tick, wasOut := time.Tick(readClockEvery), false; ; {
		local := time.Now()
		ahead := local.Sub(s.clock.at(local))
		if ahead != 0 && !wasOut {
			s.logger.Warn("this machine's clock disagrees with that of NATS", "ahead", ahead.Round(time.Second))
		}
		wasOut = ahead != 0
		select {
		case <-s.ctx.Done():
			return
		case <-tick:
			_ = s.readClock(s.ctx) // The last reading stands.
		}
	}
}
