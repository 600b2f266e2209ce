package main

type modellingCommands struct{}
