package listener

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/nats-io/nats.go"
)

const patience = time.Minute

// expiryOf tells tokens apart by their length.
func expiryOf(token string) time.Time { return time.Unix(int64(len(token)), 0) }

// config lets in whoever gives "token of NAME", or "token of NAME on DEVICE".
func config(natsAddress, mqttAddress string) Config {
	return Config{
		NATS: natsAddress, MQTT: mqttAddress, MaxMessage: 1 << 20, Log: slog.New(slog.DiscardHandler),
		Authenticate: func(_ context.Context, token string) (Client, error) {
			if holder, ok := strings.CutPrefix(token, "token of "); ok {
				name, device, _ := strings.Cut(holder, " on ")
				return Client{Name: name, Device: device, Expires: expiryOf(token)}, nil
			}
			return Client{}, errors.New("not a token")
		},
	}
}

func start(t *testing.T, natsAddress string) *Listener {
	t.Helper()
	l, err := Start(config(natsAddress, "127.0.0.1:0"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Close)
	return l
}

func next(t *testing.T, l *Listener) Message {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	messages, err := l.Receive(ctx, 1)
	if err != nil {
		t.Fatal(err)
	}
	return messages[0]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func done(token mqtt.Token) error {
	if !token.WaitTimeout(patience) {
		return context.DeadlineExceeded
	}
	return token.Error()
}

func dialMQTT(t *testing.T, l *Listener, token string) (mqtt.Client, error) {
	return dialMQTTAs(t, l, token, "")
}

func dialMQTTAs(t *testing.T, l *Listener, token, clientID string) (mqtt.Client, error) {
	_, address := l.Addresses()
	client := mqtt.NewClient(mqtt.NewClientOptions().AddBroker("tcp://" + address).
		SetProtocolVersion(4).SetClientID(clientID).SetUsername("anyone").SetPassword(token).SetAutoReconnect(false))
	t.Cleanup(func() { client.Disconnect(0) })
	return client, done(client.Connect())
}

func TestAClientIDIsNotTakenFromAnotherName(t *testing.T) {
	l := start(t, "")
	ana, err := dialMQTTAs(t, l, "token of ana", "phone")
	must(t, err)
	if _, err := dialMQTTAs(t, l, "token of ben", "phone"); !errors.Is(err, packets.ErrorRefusedNotAuthorised) {
		t.Fatalf("connecting with the id that ana is using: %v", err)
	}
	must(t, done(ana.Publish("baton/heartbeats/ana", 1, false, "{}")))
	if m := next(t, l); m.Sender != "ana" {
		t.Errorf("received %+v", m)
	}

	// Ana may replace her own connection, and once she has left, the phone may go to Ben.
	ana, err = dialMQTTAs(t, l, "token of ana", "phone")
	must(t, err)
	ana.Disconnect(uint(patience.Milliseconds()))
	for deadline := time.Now().Add(patience); ; {
		if _, err = dialMQTTAs(t, l, "token of ben", "phone"); err == nil || time.Now().After(deadline) {
			break
		}
	}
	must(t, err)
}

func TestNATSClientsSpeakOnlyForThemselves(t *testing.T) {
	l := start(t, "127.0.0.1:0")
	address, _ := l.Addresses()
	for _, token := range []string{"", "forged"} {
		if _, err := nats.Connect(address, nats.Token(token), nats.Timeout(patience)); !errors.Is(err, nats.ErrAuthorization) {
			t.Errorf("connecting with %q: %v", token, err)
		}
	}

	refusals := make(chan error, 16)
	ana, err := nats.Connect(address, nats.Token("token of ana"), nats.Timeout(patience),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { refusals <- err }))
	must(t, err)
	defer ana.Close()
	refused := func(what string) {
		t.Helper()
		select {
		case err := <-refusals:
			if !errors.Is(err, nats.ErrPermissionViolation) {
				t.Errorf("%s: %v", what, err)
			}
		case <-time.After(patience):
			t.Fatalf("%s was allowed", what)
		}
	}
	for _, subject := range []string{"baton.heartbeats.ben", "owntracks.ben.phone", "baton.worklist.0", "$JS.API.STREAM.LIST"} {
		must(t, ana.Publish(subject, nil))
		refused("publishing on " + subject)
	}
	for _, subject := range []string{">", "baton.>", "_INBOX.>", "_INBOX.ben.>", "$MQTT.>", "$SYS.>"} {
		_, err := ana.SubscribeSync(subject)
		must(t, err)
		refused("subscribing to " + subject)
	}

	answers, err := ana.SubscribeSync("_INBOX.ana.1")
	must(t, err)
	for _, replyTo := range []string{"baton.heartbeats.ben", "_INBOX.ana.1"} {
		must(t, ana.PublishRequest("baton.heartbeats.ana.protobuf", replyTo, nil))
		message := next(t, l)
		if message.Sender != "ana" || message.Format != HeartbeatProtobuf {
			t.Errorf("received %+v", message)
		}
		must(t, l.Reply(message, []byte("stored")))
	}
	if answer, err := answers.NextMsg(patience); err != nil || string(answer.Data) != "stored" {
		t.Fatalf("the answer is %v, %v", answer, err)
	}
	must(t, ana.Publish("baton.heartbeats.ana", nil))
	if message := next(t, l); message.Sender != "ana" {
		t.Errorf("ana made the gateway publish for %s", message.Sender)
	}
}

func TestMQTTClientsHearNobodysPosition(t *testing.T) {
	l := start(t, "")
	if address, _ := l.Addresses(); address != "" {
		t.Errorf("NATS is open on %s unasked", address)
	}
	if _, err := dialMQTT(t, l, "forged"); err == nil {
		t.Error("a forged token connected")
	}
	ana, err := dialMQTT(t, l, "token of ana.smith")
	must(t, err)
	ben, err := dialMQTT(t, l, "token of ben")
	must(t, err)

	must(t, done(ana.Publish("owntracks/ana.smith/pixel.9", 1, true, "retained")))
	heard := make(chan string, 8)
	const granted, refused = 0, 0x80
	for filter, want := range map[string]byte{
		"owntracks/+/+": granted, "owntracks/+/+/event": granted, "owntracks/ben/phone/cmd": granted, "baton/report-now/ben": granted,
		"owntracks/#": refused, "owntracks/+/#": refused, "owntracks/+/+/#": refused, "owntracks/+/+/+": refused,
		"owntracks/+/+/cmd": refused, "owntracks/ana.smith/#": refused, "baton/report-now/+": refused,
	} {
		subscribed := ben.Subscribe(filter, 0, func(_ mqtt.Client, m mqtt.Message) { heard <- m.Topic() })
		must(t, done(subscribed))
		if code := subscribed.(*mqtt.SubscribeToken).Result()[filter]; code != want {
			t.Errorf("subscribing to %s gave code %#x", filter, code)
		}
	}
	must(t, done(ben.Publish("owntracks/ana.smith/pixel.9", 1, false, "forged")))
	must(t, done(ana.Publish("owntracks/ana.smith/pixel.9/event", 2, false, "live")))
	for _, body := range []string{"retained", "live"} {
		if m := next(t, l); m.Sender != "ana.smith" || m.Device != "pixel.9" || m.Format != OwnTracks || string(m.Body) != body {
			t.Errorf("received %+v, want ana's %s message", m, body)
		}
	}

	must(t, done(ben.Publish("baton/heartbeats/ben", 1, false, "{}")))
	if m := next(t, l); m.Sender != "ben" || m.Format != HeartbeatJSON {
		t.Errorf("received %+v", m)
	}

	must(t, l.AskForReport(Origin{Sender: "ana.smith", Format: OwnTracks, Device: "pixel.9"}, "ana.smith"))
	must(t, l.AskForReport(Origin{Sender: "ana.smith"}, "ana.smith"))
	must(t, l.AskForReport(Origin{Sender: "ben", Format: OwnTracks, Device: "phone"}, "ben"))
	select {
	case topic := <-heard:
		if topic != "owntracks/ben/phone/cmd" {
			t.Errorf("ben heard a message on %s", topic)
		}
	case <-time.After(patience):
		t.Error("ben was not asked for a report")
	}
}

func TestAnyNameIsOneToken(t *testing.T) {
	for _, name := range []string{"ana", "a.b..c", "*", ">", "a b\r\n", "50%", "%2E", "+#", "zoë@example.org"} {
		token := escapeName(name)
		if strings.ContainsAny(token, ".*>+# \r\n") || unescapeName(token) != name {
			t.Errorf("%q became %q, and then %q", name, token, unescapeName(token))
		}
	}
}

func TestATakenPortIsAnError(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	address := taken.Addr().String()
	for _, c := range []Config{config(address, ""), config("", address), config("1883", "")} {
		if l, err := Start(c); err == nil {
			l.Close()
			t.Errorf("listening on %q and %q succeeded", c.NATS, c.MQTT)
		} else if !strings.Contains(err.Error(), c.NATS+c.MQTT) {
			t.Errorf("the error does not name the address: %v", err)
		}
	}
}
