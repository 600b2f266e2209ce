package main

type partnerCommands struct{}
