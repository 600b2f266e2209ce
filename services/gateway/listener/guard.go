package listener

import (
	"cmp"
	"context"
	"crypto/subtle"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// Client is who a token stands for.
type Client struct {
	Name string
	// Partner is set for a service. Any other client is a device.
	Partner bool
	// Device, if set, is all that the client may report for, and only as OwnTracks.
	Device string
	// Expires is when its token does.
	Expires time.Time
	// Check, if set, is called now and then. An error ends the connection.
	Check func() error
}

// guard decides who connects, and what they may do.
type guard struct {
	config Config
	// secret is the gateway's own token. It never leaves the process.
	secret string
	// open is set once the gateway has subscribed. Before that, a message would be acknowledged and lost.
	open        atomic.Bool
	connections *connections
	server      *server.Server
}

// Check takes the token from a NATS client's token, or from a password. The user name is ignored.
func (g *guard) Check(connection server.ClientAuthentication) bool {
	token := cmp.Or(connection.GetOpts().Token, connection.GetOpts().Password)
	if subtle.ConstantTimeCompare([]byte(token), []byte(g.secret)) == 1 {
		return true
	}
	if !g.open.Load() {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), handshakeSeconds*time.Second)
	defer cancel()
	client, err := g.config.Authenticate(ctx, token)
	if err == nil {
		err = g.admit(client, connection.GetID())
	}
	if err != nil {
		if from := fmt.Sprint(connection.RemoteAddress()); g.config.IsFlooding == nil || !g.config.IsFlooding(ctx, from, err) {
			g.config.Log.Info("refused a NATS or MQTT client", "from", from, "error", err)
		}
		return false
	}
	connection.RegisterUser(&server.User{
		Username:    client.Name,
		Permissions: permissions(client),
	})
	return true
}

func (g *guard) admit(client Client, id uint64) error {
	// Only the server's monitoring tells the MQTT client id.
	found, err := g.server.Connz(&server.ConnzOptions{CID: id})
	if err != nil {
		return err
	}
	if len(found.Conns) == 0 {
		return net.ErrClosed
	}
	isOpen := func(id uint64) bool { return g.server.GetClient(id) != nil }
	return g.connections.add(&connection{Client: client, id: id, clientID: found.Conns[0].MQTTClient}, isOpen)
}

func permissions(client Client) *server.Permissions {
	if client.Partner {
		return partnerPermissions(client.Name)
	}
	own := "." + escapeName(client.Name)
	if client.Device != "" {
		own += "." + escapeName(client.Device)
		return allow([]string{ownTracks + own, ownTracks + own + ".>", ownTracksTopics + own, ownTracksTopics + own + ".>"}, ownTracksFilters(own))
	}
	return allow(
		[]string{heartbeats + own, heartbeats + own + "." + protobufSuffix, ownTracks + own + ".>", ownTracksTopics + own + ".>"},
		append(ownTracksFilters(own), inbox+own+".>", reportNow+own))
}

// ownTracksFilters are what the OwnTracks apps subscribe to. Nothing wider will do, since it would take in others' commands.
func ownTracksFilters(own string) []string {
	const anyone = ownTracksTopics + ".*.*"
	return []string{ownTracksTopics + own, ownTracksTopics + own + ".>", anyone, anyone + ".event", anyone + ".info", anyone + ".status", anyone + ".waypoints"}
}

func allow(publish, subscribe []string) *server.Permissions {
	return &server.Permissions{Publish: &server.SubjectPermission{Allow: publish}, Subscribe: &server.SubjectPermission{Allow: subscribe}}
}
