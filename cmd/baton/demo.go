package main

type demoCommands struct{}
