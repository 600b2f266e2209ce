package main

// commands is the whole command line, in the order of its help.
type commands struct {
	Demo     demoCommand     `cmd:"" help:"Watch a fault become a repair order, by way of a phone that goes silent."`
	Init     initCommand     `cmd:"" help:"Write a small project that passes its tests."`
	Check    checkCommand    `cmd:"" help:"Find the errors in Evie source and baton.yaml, and say how each service spreads."`
	Fmt      fmtCommand      `cmd:"" help:"Format Evie files in place."`
	Test     testCommand     `cmd:"" help:"Run scenarios in memory, on a virtual clock."`
	Schema   schemaCommand   `cmd:"" help:"Print the messages as .proto or JSON Schema, for partners."`
	Skeleton skeletonCommand `cmd:"" help:"Print Evie for a BPMN 2.0 model."`
	Simulate simulateCommand `cmd:"" help:"Play a fleet's working day under three policies, and compare them."`
	Lsp      lspCommand      `cmd:"" help:"Serve an editor over standard input and output."`
	Version  versionCommand  `cmd:"" help:"Print this binary's version, commit and stored format."`

	Up          upCommand          `cmd:"" group:"Running Baton" help:"Run everything in one durable process, with a project applied."`
	Serve       serveCommand       `cmd:"" group:"Running Baton" help:"Run one service against a NATS cluster."`
	Apply       applyCommand       `cmd:"" group:"Running Baton" help:"Deploy a project's rules, services and users to a running Baton."`
	Token       tokenCommand       `cmd:"" group:"Running Baton" help:"Print a token for a service, a user, a device gateway or the operator."`
	Credentials credentialsCommand `cmd:"" group:"Running Baton" help:"Make a NATS key for each service, and the accounts that limit them."`

	Publish publishCommand `cmd:"" group:"Partners" help:"Publish an event, as the service that the token names."`
	Inbox   inboxCommand   `cmd:"" group:"Partners" help:"Read the events that were sent to the token's service."`

	Work  workCommand  `cmd:"" group:"People" help:"See your work, and do it."`
	Files filesCommand `cmd:"" group:"People" help:"Upload or download a photo, a signature or a document."`

	Instances   instancesCommand   `cmd:"" group:"Operators" help:"List or search process instances, or show one."`
	Incidents   incidentsCommand   `cmd:"" group:"Operators" help:"List the open incidents, or retry, skip or cancel one."`
	Steps       stepsCommand       `cmd:"" group:"Operators" help:"List the steps on which Baton itself failed, or retry or discard one."`
	History     historyCommand     `cmd:"" group:"Operators" help:"Show a process instance's exchange, or what became of an event."`
	Activities  activitiesCommand  `cmd:"" group:"Operators" help:"List or search activities, tell one's story, or create, assign, release or abort one."`
	Report      figuresCommand     `cmd:"" group:"Operators" help:"Give volumes, times and hand-overs for a period."`
	Export      exportCommand      `cmd:"" group:"Operators" help:"Write instances or activities as NDJSON, CSV or OCEL 2.0."`
	Bounces     bouncesCommand     `cmd:"" group:"Operators" help:"List the events that nothing took, newest first."`
	Deployments deploymentsCommand `cmd:"" group:"Operators" help:"List the versions of the rules, or print one's source."`
	Users       usersCommand       `cmd:"" group:"Operators" help:"List users with their context, or register or deregister one."`
	Services    servicesCommand    `cmd:"" group:"Operators" help:"List, register or deregister service instances."`
	Deliveries  deliveriesCommand  `cmd:"" group:"Operators" help:"Show how webhooks fare, and list, resend or discard parked events."`
	Erase       eraseCommand       `cmd:"" group:"Operators" help:"Remove a customer's or a user's data for good."`
	Revoke      revokeCommand      `cmd:"" group:"Operators" help:"End one token, or all of a name's, on every gateway."`
	Keys        keysCommand        `cmd:"" group:"Operators" help:"List the keys that sign tokens, or rotate them."`
	Audit       auditCommand       `cmd:"" group:"Operators" help:"List what operators have done, newest first."`
	Backup      backupCommand      `cmd:"" group:"Operators" help:"Copy the whole store into one file, while Baton runs."`
	Restore     restoreCommand     `cmd:"" group:"Operators" help:"Make a new store out of a backup."`
	Store       storeCommand       `cmd:"" group:"Operators" help:"Check the store for damage, or go on without what it has lost."`
}
