package main

type languageCommands struct {
	Check checkCommand `cmd:"" help:"Find the errors in Evie source and baton.yaml, and say how each service spreads."`
}
