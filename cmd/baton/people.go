package main

type peopleCommands struct{}
