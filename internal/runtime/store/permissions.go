package store

import "github.com/baton/baton/internal/runtime/machine"

// Permissions are what a NATS user may do, in the form of a server's configuration.
type Permissions struct {
	Publish   Subjects `json:"publish"`
	Subscribe Subjects `json:"subscribe"`
}

// Subjects are those that match Allow and do not match Deny.
type Subjects struct {
	Allow []string `json:"allow"`
	Deny  []string `json:"deny,omitempty"`
}

const (
	api = "$JS.API."
	// flowControl is where a follower tells the server that it keeps up.
	flowControl = "$JS.FC.>"
)

// MachinePermissions cover a store opened with Options.Machine, of at most so many partitions. The
// number matters since a stream's name is one token of a subject, which no wildcard matches in part.
func MachinePermissions(service machine.Service, partitions int) Permissions {
	p := Permissions{Subscribe: Subjects{Allow: []string{inboxPrefix(service) + ".>"}}}
	allow := func(subjects ...string) { p.Publish.Allow = append(p.Publish.Allow, subjects...) }
	allow(serverSettings, flowControl, replyPrefix+">", noticePrefix+"*")

	allow(toJoin()...)
	allow(toLease(service)...)
	allow(holds(nil).toGet()...)

	for partition := range partitions {
		own := machine.Address{Service: service, Partition: partition}
		for _, stream := range []Stream{InputStream(nil, own), JournalStream(nil, own)} {
			allow(stream.toGet()...)
			allow(stream.toFollow(), stream.toTrim())
		}
	}
	every := everyPartition(service)
	allow(andBelow(InputStream(nil, every).Subject)...)
	allow(andBelow(JournalStream(nil, every).Subject)...)
	p.Subscribe.Allow = append(p.Subscribe.Allow, querySubject(every), overtakeSubject(every), cursorSubject(every))

	for _, to := range service.Destinations() {
		if to.IsSink() {
			sink := SinkStream(nil, to)
			allow(andBelow(sink.SourceSubject(every))...)
			allow(sink.toGet()...) // for the last batch that it wrote
		} else if to != service {
			allow(andBelow(InputStream(nil, everyPartition(to)).Subject)...)
		}
	}
	return p
}

// GatewayPermissions cover a store opened without Options.Machine. The gateway creates the streams, and
// reads them all for a backup. It may not write, trim or change what a machine owns, nor delete a stream.
func GatewayPermissions(partitions int) Permissions {
	p := Permissions{
		Publish: Subjects{
			Allow: []string{serverSettings, flowControl, api + "INFO", api + "STREAM.>", api + "CONSUMER.>", api + "DIRECT.>", "$KV.>", "$O.>", "baton.>"},
			Deny:  []string{replyPrefix + ">"},
		},
		Subscribe: Subjects{Allow: []string{inboxPrefix("") + ".>", replyPrefix + ">", noticePrefix + "*"}},
	}
	deny := func(subjects ...string) { p.Publish.Deny = append(p.Publish.Deny, subjects...) }
	// It may delete a message, to overwrite an erased file. Every other stream refuses that by its own settings.
	deny(api+"STREAM.DELETE.*", api+"STREAM.RESTORE.*", leaseSubjects(Courier))
	for _, service := range machine.Services() {
		every := everyPartition(service)
		deny(leaseSubjects(service))
		deny(andBelow(JournalStream(nil, every).Subject)...)
		for _, to := range service.Destinations() {
			if to.IsSink() {
				deny(andBelow(SinkStream(nil, to).SourceSubject(every))...)
			}
		}
		for partition := range partitions {
			own := machine.Address{Service: service, Partition: partition}
			for _, stream := range []Stream{InputStream(nil, own), JournalStream(nil, own)} {
				deny(stream.toTrim(), api+"STREAM.UPDATE."+stream.Name)
			}
		}
	}
	return p
}

// SettingsSubject is what an account must import from the system account for the warning about syncing.
func SettingsSubject() string { return serverSettings }

// inboxPrefix gives each service its own subjects for JetStream's answers, so that none hears what another has read.
func inboxPrefix(service machine.Service) string {
	if service == "" {
		service = "gateway"
	}
	return "_INBOX.baton." + string(service)
}

// anyPartition stands for all of them in a subject.
const anyPartition = -1

func everyPartition(service machine.Service) machine.Address {
	return machine.Address{Service: service, Partition: anyPartition}
}

func leaseSubjects(service machine.Service) string {
	return "$KV." + leasesName + "." + string(service) + ".*"
}

// toJoin allows one key of the store's own bucket, since others are secrets.
func toJoin() []string { return []string{api + "STREAM.INFO.KV_" + bucketName, toGetKey(metadataKey)} }

func toGetKey(key string) string {
	return api + "DIRECT.GET.KV_" + bucketName + ".$KV." + bucketName + "." + key
}

func toLease(service machine.Service) []string {
	own, stream := leaseSubjects(service), "KV_"+leasesName
	return []string{own, api + "STREAM.INFO." + stream, api + "CONSUMER.CREATE." + stream + ".*." + own, api + "CONSUMER.DELETE." + stream + ".*"}
}

func andBelow(subject string) []string { return []string{subject, subject + ".>"} }

func (s Stream) toGet() []string {
	return []string{api + "STREAM.INFO." + s.Name, api + "STREAM.MSG.GET." + s.Name}
}

func (s Stream) toFollow() string { return api + "CONSUMER.*." + s.Name + ".>" }
func (s Stream) toTrim() string   { return api + "STREAM.PURGE." + s.Name }
