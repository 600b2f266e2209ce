package main

import (
	"errors"
	"log/slog"
	"math"
	"os"
	"slices"
	"time"

	"github.com/baton/baton/internal/base/limits"
	"github.com/baton/baton/internal/runtime/store"
	"github.com/baton/baton/services/gateway"
	"github.com/baton/baton/services/gateway/edge"
	"github.com/baton/baton/services/history"
	"github.com/baton/baton/services/node"
	"github.com/baton/baton/services/ranking"
)

// serverFlags belong to both up and serve.
type serverFlags struct {
	gatewayFlags
	MetricsListen  string     `env:"BATON_METRICS_LISTEN" placeholder:"HOST:PORT" help:"Where to serve /metrics, /healthz and /readyz. By default nowhere."`
	LogLevel       slog.Level `env:"BATON_LOG_LEVEL" default:"info" help:"debug, info, warn or error."`
	LogFormat      string     `env:"BATON_LOG_FORMAT" default:"text" enum:"text,json" help:"text or json."`
	LocationValues []float64  `env:"BATON_LOCATION_VALUES" default:"0,10,20" placeholder:"N" help:"What being near, in the same place, and elsewhere adds to a rank. The lowest rank is asked first."`

	Partitions        int           `group:"Storage" env:"BATON_PARTITIONS" placeholder:"N" help:"For a new store: 1, or 4 on a cluster."`
	InboxRetention    time.Duration `group:"Storage" env:"BATON_INBOX_RETENTION" placeholder:"168h" help:"How long partners' events are kept. The store remembers it."`
	HistoryRetention  time.Duration `group:"Storage" env:"BATON_HISTORY_RETENTION" placeholder:"720h" help:"How long history is kept. The store remembers it."`
	HistoryDB         string        `name:"history-db" group:"Storage" env:"BATON_HISTORY_DB" placeholder:"URL" help:"Keep search and reports in this PostgreSQL database, and not in SQLite. The variable keeps a password out of the process list."`
	ActivityRetention time.Duration `group:"Storage" env:"BATON_ACTIVITY_RETENTION" default:"24h" help:"How long the worklist keeps an activity that has ended."`
	MaxDisk           size          `group:"Storage" env:"BATON_MAX_DISK" placeholder:"SIZE" help:"New work is refused at 80% of this, or of what the disk has."`

	SecretsDir string `group:"Access" env:"BATON_SECRETS_DIR" placeholder:"/run/secrets/baton" help:"The one folder in which a call's secretFile may lie."`

	Push   pushFlags  `embed:"" group:"Access"`
	Limits limitFlags `embed:"" group:"Limits"`
}

// gatewayFlags matter only in a process that runs the gateway.
type gatewayFlags struct {
	Listen           string          `env:"BATON_LISTEN" default:"127.0.0.1:8080" help:"The host:port of the HTTP API."`
	MaxBacklog       size            `group:"Limits" env:"BATON_MAX_BACKLOG" default:"64MiB" help:"Unhandled input of one partition, before new work is refused."`
	MaxBacklogAge    time.Duration   `group:"Limits" env:"BATON_MAX_BACKLOG_AGE" default:"30s" help:"How far behind a running partition may be, likewise."`
	MaxRate          count           `group:"Limits" env:"BATON_MAX_RATE" default:"100000" help:"Events a second from one caller at one gateway, and as many other requests."`
	MaxInFlight      count           `group:"Limits" env:"BATON_MAX_IN_FLIGHT" default:"16384" help:"One caller's requests under way at one gateway."`
	MaxAnonymousRate count           `group:"Limits" env:"BATON_MAX_ANONYMOUS_RATE" default:"10" help:"Requests a second with no valid token, from one address at one gateway."`
	TrustedProxies   edge.Proxies    `group:"Access" env:"BATON_TRUSTED_PROXIES" placeholder:"NETWORK,..." help:"The proxies whose X-Forwarded-For is believed, such as 10.0.0.0/8. By default none."`
	MaxFileShare     size            `group:"Storage" env:"BATON_MAX_FILE_SHARE" placeholder:"SIZE" help:"All the files of one caller. By default as much as is left for everyone else."`
	MapTiles         gateway.TileURL `env:"BATON_MAP_TILES" placeholder:"URL" help:"A background for the console's map, with {z}, {x} and {y} in it. Operators' browsers fetch it."`
	MapCredit        string          `env:"BATON_MAP_CREDIT" placeholder:"TEXT" help:"The credit that the tiles' provider asks for."`
	NATSListen       string          `name:"nats-listen" env:"BATON_NATS_LISTEN" placeholder:"HOST:PORT" help:"Also serve partners and devices over NATS here."`
	MQTTListen       string          `name:"mqtt-listen" env:"BATON_MQTT_LISTEN" placeholder:"HOST:PORT" help:"Also take heartbeats and OwnTracks messages from MQTT clients here."`
	tlsFlags
	SignIn signInFlags `embed:"" group:"Access"`
}

func (f gatewayFlags) config(log *slog.Logger) (c gateway.Config, err error) {
	c = gateway.Config{
		Rate:      edge.Rate{PerSecond: int(f.MaxRate), InFlight: int(f.MaxInFlight)},
		Backlog:   edge.Backlog{Bytes: int(f.MaxBacklog), Age: f.MaxBacklogAge},
		FileShare: int64(f.MaxFileShare),
		MapTiles:  f.MapTiles, MapCredit: f.MapCredit,
		NATSListen: f.NATSListen, MQTTListen: f.MQTTListen,
		AnonymousRate: int(f.MaxAnonymousRate), Proxies: f.TrustedProxies,
	}
	if c.TLS, err = f.serverTLS(log); err != nil {
		return c, err
	}
	c.SignIn, err = f.SignIn.config()
	return c, err
}

type limitFlags struct {
	MaxData           size          `env:"BATON_MAX_DATA" default:"256KiB" help:"An event's data, a draft or a result."`
	MaxDataDepth      count         `env:"BATON_MAX_DATA_DEPTH" default:"64" help:"How deep data may nest."`
	MaxRequest        size          `env:"BATON_MAX_REQUEST" default:"4MiB" help:"A request's body."`
	MaxBatch          count         `env:"BATON_MAX_BATCH" default:"1000" help:"Events or reports in one request."`
	MaxFile           size          `env:"BATON_MAX_FILE" default:"32MiB" help:"An uploaded file."`
	MaxName           size          `env:"BATON_MAX_NAME" default:"512B" help:"An id, a correlation or a name."`
	MaxSource         size          `env:"BATON_MAX_SOURCE" default:"1MiB" help:"One source file."`
	MaxSourceDepth    count         `env:"BATON_MAX_SOURCE_DEPTH" default:"200" help:"How deep source may nest."`
	MaxStepOperations count         `env:"BATON_MAX_STEP_OPERATIONS" default:"1000000" help:"Operations in one step."`
	MaxStepSends      count         `env:"BATON_MAX_STEP_SENDS" default:"10000" help:"Sends in one step."`
	MaxStepData       size          `env:"BATON_MAX_STEP_DATA" default:"16MiB" help:"New data made by one step."`
	MaxInstanceState  size          `env:"BATON_MAX_INSTANCE_STATE" default:"16MiB" help:"One process instance's state."`
	MaxChainLength    count         `env:"BATON_MAX_CHAIN_LENGTH" default:"10000" help:"Steps of rules that lead to each other with no wait."`
	MaxChainSteps     count         `env:"BATON_MAX_CHAIN_STEPS" default:"30000" help:"Steps and sends in a minute that follow from one event."`
	MaxIncidentQueue  size          `env:"BATON_MAX_INCIDENT_QUEUE" default:"16MiB" help:"The events that wait behind one incident."`
	MaxWaiting        size          `env:"BATON_MAX_WAITING" default:"64MiB" help:"One sender's events that are held or wait behind incidents."`
	MaxIDAge          time.Duration `env:"BATON_MAX_ID_AGE" default:"24h" help:"How long an event's id is remembered, to tell a duplicate."`
	MaxIDCount        count         `env:"BATON_MAX_ID_COUNT" default:"5000000" help:"How many ids are remembered."`
}

func (f limitFlags) limits() limits.Limits {
	return limits.Limits{
		Data: int(f.MaxData), DataDepth: int(f.MaxDataDepth), Request: int(f.MaxRequest), BatchEvents: int(f.MaxBatch),
		File: int(f.MaxFile), Name: int(f.MaxName), Source: int(f.MaxSource), SourceDepth: int(f.MaxSourceDepth),
		StepOperations: int(f.MaxStepOperations), StepSends: int(f.MaxStepSends), StepData: int(f.MaxStepData),
		InstanceState: int(f.MaxInstanceState), IDAge: f.MaxIDAge, IDCount: int(f.MaxIDCount),
		ChainLength: int(f.MaxChainLength), ChainSteps: int(f.MaxChainSteps),
		IncidentQueue: int(f.MaxIncidentQueue), Waiting: int(f.MaxWaiting),
	}
}

func (f serverFlags) options(where store.Options) (node.Options, error) {
	switch {
	case len(f.LocationValues) != 3 || slices.ContainsFunc(f.LocationValues, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }):
		return node.Options{}, errors.New("--location-values takes three numbers, such as 0,10,20")
	case slices.Equal(f.LocationValues, []float64{0, 0, 0}):
		return node.Options{}, errors.New("to rank with no regard to location, give --location-values 1,1,1")
	case f.Limits.MaxIDAge <= 0 || f.MaxBacklogAge <= 0:
		return node.Options{}, errors.New("--max-id-age and --max-backlog-age must be above 0")
	case f.ActivityRetention < time.Second:
		return node.Options{}, errors.New("--activity-retention must be at least 1s")
	}
	if f.HistoryDB != "" {
		if err := history.CheckURL(f.HistoryDB); err != nil {
			return node.Options{}, err
		}
	}
	where.Partitions, where.DiskLimit = f.Partitions, int64(f.MaxDisk)
	where.Retention = store.Retention{Deliveries: f.InboxRetention, History: f.HistoryRetention}
	values := ranking.LocationValues{Near: f.LocationValues[0], SamePlace: f.LocationValues[1], Elsewhere: f.LocationValues[2]}
	log := f.logger()
	pushing, err := f.Push.options(f.SignIn.PublicURL)
	if err != nil {
		return node.Options{}, err
	}
	gateway, err := f.config(log)
	return node.Options{
		Store: where, Limits: f.Limits.limits(), Ranking: ranking.Options{LocationValues: values},
		Log: log, ActivityRetention: f.ActivityRetention, Listen: f.Listen, Gateway: gateway, Push: pushing,
		History: history.Config{Database: f.HistoryDB}, SecretsDir: f.SecretsDir,
	}, err
}

func (f serverFlags) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: f.LogLevel}
	if f.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
