package main

type testingCommands struct{}
