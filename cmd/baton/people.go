package main

type peopleCommands struct {
	Work       workCommand       `cmd:"" group:"People" help:"See your work, and do it."`
	Files      filesCommand      `cmd:"" group:"People" help:"Upload or download a photo, a signature or a document."`
	Activities activitiesCommand `cmd:"" group:"Operators" help:"List activities, tell one's story, or create, assign, release or abort one."`
	Users      usersCommand      `cmd:"" group:"Operators" help:"List users with their context, or register or deregister one."`
	History    historyCommand    `cmd:"" group:"Operators" help:"Show a process instance's exchange, or what became of an event."`
}

// deviceFlags belong to every command that runs a gateway.
type deviceFlags struct {
	NATSListen string `name:"nats-listen" env:"BATON_NATS_LISTEN" placeholder:"HOST:PORT" help:"Also serve partners and devices over NATS here."`
	MQTTListen string `name:"mqtt-listen" env:"BATON_MQTT_LISTEN" placeholder:"HOST:PORT" help:"Also take heartbeats and OwnTracks messages from MQTT clients here."`
}
