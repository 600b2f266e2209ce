package main

type languageCommands struct{}
