package listener

import (
	"log/slog"
	"time"
)

// admitted is a connection, and whose it is.
type admitted struct {
	Client
	id uint64
}

// evict closes each connection whose token stops being good, until stop is closed. It polls, since the server
// does not say when a connection has gone.
func (l *Listener) evict(g *guard, log *slog.Logger, stop <-chan struct{}) {
	for tick := time.Tick(time.Second / 2); ; {
		select {
		case <-stop:
			return
		case <-tick:
		}
		for key := range g.admitted.Range {
			if c := key.(*admitted); l.server.GetClient(c.id) == nil {
				g.admitted.Delete(c)
			} else if err := c.Check(); err != nil {
				log.Info("disconnecting a NATS or MQTT client", "name", c.Name, "error", err)
				_ = l.server.DisconnectClientByID(c.id) // It may just have left.
			}
		}
	}
}
