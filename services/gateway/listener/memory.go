package listener

import (
	"context"

	"github.com/nats-io/nats.go/jetstream"
)

// maxStreamBytes bounds each stream in memory.
const maxStreamBytes = 32 << 20

// keepMessagesInMemory creates the streams in which the server keeps MQTT's messages, before it does so itself in files.
// OwnTracks retains each position, and no erasure would reach those files, nor the clean-up after a kill.
func (l *Listener) keepMessagesInMemory() error {
	js, err := jetstream.New(l.conn)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), startWithin)
	defer cancel()
	for _, stream := range []jetstream.StreamConfig{
		{Name: "$MQTT_msgs", Subjects: []string{"$MQTT.msgs.>"}, Retention: jetstream.InterestPolicy},
		{Name: "$MQTT_rmsgs", Subjects: []string{"$MQTT.rmsgs.>"}, MaxMsgsPerSubject: 1},
		{Name: "$MQTT_qos2in", Subjects: []string{"$MQTT.qos2.in.>"}, MaxMsgsPerSubject: 1, Discard: jetstream.DiscardNew, DiscardNewPerSubject: true},
	} {
		stream.Storage, stream.MaxBytes = jetstream.MemoryStorage, maxStreamBytes
		if _, err := js.CreateStream(ctx, stream); err != nil {
			return err
		}
	}
	return nil
}
