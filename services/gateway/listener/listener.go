// Package listener lets outsiders reach the gateway over NATS and MQTT.
//
// It runs a NATS server of its own, joined to nothing. The store's subjects and streams do not exist there, so no
// mistake in a permission can expose them, and a gateway listens in the same way whether the store is embedded or
// a cluster. Clients sign in with Baton's tokens, and may publish only under their own name.
package listener

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// Config says where to listen, and whom to let in.
type Config struct {
	// NATS and MQTT are host:port, or empty for no such listener.
	NATS, MQTT string
	TLS        *tls.Config
	MaxMessage int
	// Authenticate says whose token this is.
	Authenticate func(ctx context.Context, token string) (Client, error)
	// IsFlooding, if set, is told of each refused client. It holds up one whose address has had too many, and says so.
	IsFlooding func(ctx context.Context, address string, refused error) bool
	// Partners is given each partner's messages of one verb in their order. It must not wait.
	Partners func(*Listener, Request)
	Log      *slog.Logger
}

// Listener is a running server, and the gateway's connection to it.
type Listener struct {
	server      *server.Server
	account     *server.Account
	conn        *nats.Conn
	incoming    queue
	connections connections
	sessions    string

	stopEvicting func()
}

const startWithin = time.Minute

// Start returns once clients can connect.
func Start(config Config) (_ *Listener, err error) {
	l := &Listener{incoming: queue{filled: make(chan struct{}, 1)}}
	defer func() {
		if err != nil {
			l.Close()
		}
	}()
	guard := &guard{config: config, secret: rand.Text(), connections: &l.connections}
	options, err := l.options(config, guard)
	if err != nil {
		return nil, err
	}
	if l.server, err = server.NewServer(options); err != nil {
		return nil, err
	}
	guard.server = l.server
	log := &serverLog{log: config.Log, fatal: make(chan error, 1)}
	l.server.SetLogger(log, false, false)
	// OwnTracks subscribes to everyone's positions, and takes a refusal badly. So it may, and hears nothing: all that is
	// published on its topics is moved elsewhere. The gateway's own commands come in by the opposite move.
	l.account = l.server.GlobalAccount()
	if err := errors.Join(
		l.account.AddMapping(ownTracksTopics+".>", ownTracks+".>"),
		l.account.AddMapping(ownTracksOrders+".*.*", ownTracksTopics+".$1.$2.cmd"),
	); err != nil {
		return nil, err
	}
	l.server.Start()
	for deadline := time.Now().Add(startWithin); !l.server.ReadyForConnections(50 * time.Millisecond); {
		select {
		case err := <-log.fatal:
			return nil, err
		default:
		}
		if time.Now().After(deadline) {
			return nil, errors.New("the listener for NATS and MQTT did not start")
		}
	}

	l.conn, err = nats.Connect("", nats.InProcessServer(l.server), nats.Token(guard.secret), nats.Timeout(startWithin),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			config.Log.Warn("messages from NATS or MQTT clients were lost", "error", err)
		}))
	if err != nil {
		return nil, err
	}
	if err := errors.Join(l.subscribeForDevices(config.Log), l.subscribeForPartners(config.Partners), l.conn.Flush()); err != nil {
		return nil, err
	}
	if config.MQTT != "" {
		if err := l.keepMessagesInMemory(); err != nil {
			return nil, err
		}
	}
	guard.open.Store(true)
	evicting, stop := context.WithCancel(context.Background())
	l.stopEvicting = stop
	go l.evict(config.Log, evicting.Done())
	return l, nil
}

func (l *Listener) options(config Config, guard *guard) (options *server.Options, err error) {
	options = &server.Options{
		ServerName:                 "baton",
		NoSigs:                     true,
		DontListen:                 config.NATS == "",
		MaxPayload:                 int32(config.MaxMessage),
		MaxSubs:                    maxSubscriptions,
		CustomClientAuthentication: guard,
		AuthTimeout:                handshakeSeconds,
	}
	if config.NATS != "" {
		options.TLSConfig, options.TLSTimeout = config.TLS, handshakeSeconds
		if options.Host, options.Port, err = splitAddress(config.NATS); err != nil {
			return nil, err
		}
	}
	if config.MQTT == "" {
		return options, nil
	}
	options.MQTT = server.MQTTOpts{
		TLSConfig:                 config.TLS,
		TLSTimeout:                handshakeSeconds,
		ConsumerMemoryStorage:     true,
		ConsumerInactiveThreshold: 24 * time.Hour,
	}
	if options.MQTT.Host, options.MQTT.Port, err = splitAddress(config.MQTT); err != nil {
		return nil, err
	}
	// The server keeps MQTT's sessions in a stream on disk. None of it needs to outlive the process.
	l.sessions, err = os.MkdirTemp("", "baton-mqtt-")
	options.JetStream, options.StoreDir, options.JetStreamMaxStore = true, l.sessions, maxSessionBytes
	// Each subscription is a consumer of one stream, and OwnTracks on Android makes five. The server's own limit is 1,000.
	options.JetStreamLimits.DefaultMaxConsumers = -1
	return options, err
}

const (
	handshakeSeconds = 10 // The server's own 2 s is too short for a phone with a poor signal.
	maxSubscriptions = 100
	maxSessionBytes  = 1 << 30
)

func splitAddress(address string) (host string, port int, err error) {
	host, digits, err := net.SplitHostPort(address)
	if err == nil {
		port, err = strconv.Atoi(digits)
	}
	if err != nil {
		return "", 0, fmt.Errorf("cannot listen on %q: write host:port, such as 127.0.0.1:1883", address)
	}
	if port == 0 {
		port = server.RANDOM_PORT
	}
	return host, port, nil
}

// Addresses returns where clients connect. That of a protocol which is off is empty.
func (l *Listener) Addresses() (natsAddress, mqttAddress string) {
	if address := l.server.Addr(); address != nil {
		natsAddress = address.String()
	}
	if state, err := l.server.Varz(nil); err == nil && state.MQTT.Port != 0 {
		mqttAddress = net.JoinHostPort(state.MQTT.Host, strconv.Itoa(state.MQTT.Port))
	}
	return natsAddress, mqttAddress
}

// Close disconnects every client.
func (l *Listener) Close() {
	if l.stopEvicting != nil {
		l.stopEvicting()
	}
	if l.conn != nil {
		l.conn.Close()
	}
	if l.server != nil {
		l.server.Shutdown()
		l.server.WaitForShutdown()
	}
	if l.sessions != "" {
		os.RemoveAll(l.sessions)
	}
}
