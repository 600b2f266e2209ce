package listener

import (
	"fmt"
	"log/slog"
)

// serverLog passes on what an operator can act on, such as a client that publishes under the wrong name.
type serverLog struct {
	log *slog.Logger
	// fatal takes the reason why the server cannot start.
	fatal chan error
}

func (l *serverLog) Fatalf(format string, v ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, v...):
	default:
	}
}

func (l *serverLog) Errorf(format string, v ...any) {
	l.log.Warn("trouble with a NATS or MQTT client", "error", fmt.Sprintf(format, v...))
}

func (l *serverLog) Warnf(format string, v ...any) { l.log.Debug(fmt.Sprintf(format, v...)) }
func (*serverLog) Noticef(string, ...any)          {}
func (*serverLog) Debugf(string, ...any)           {}
func (*serverLog) Tracef(string, ...any)           {}
