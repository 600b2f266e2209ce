package main

type serverCommands struct{}
