package devices

import (
	"context"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/gateway/listener"
)

// origins remembers which NATS and MQTT clients have reported for each user, so that they can be asked to again.
type origins struct {
	mutex  sync.Mutex
	byUser map[string][]listener.Origin
}

// originsPerUser bounds what a client that makes up device names can cost.
const originsPerUser = 8

func (o *origins) note(origin listener.Origin, heartbeats []*batonv1.Heartbeat) {
	if origin.Format == listener.HeartbeatProtobuf {
		origin.Format = listener.HeartbeatJSON // They are asked alike.
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, h := range heartbeats {
		if known := o.byUser[h.User]; !slices.Contains(known, origin) {
			o.byUser[h.User] = append([]listener.Origin{origin}, known[:min(len(known), originsPerUser-1)]...)
		}
	}
}

func (o *origins) of(user string) []listener.Origin {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.byUser[user] // A list is replaced, never changed.
}

// askForReports passes on a notice that some users may soon be asked to take over work.
func (d *Devices) askForReports(ctx context.Context, l *listener.Listener, heard *origins, notice []byte) {
	var users batonv1.Names
	if proto.Unmarshal(notice, &users) != nil {
		return
	}
	for _, user := range users.Names {
		for _, origin := range heard.of(user) {
			if err := l.AskForReport(origin, user); err != nil {
				d.log.DebugContext(ctx, "a device was not asked for a report", "error", err)
			}
		}
	}
}
