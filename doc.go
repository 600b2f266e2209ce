// Package baton embeds Baton in a Go program, and calls a running one.
//
// [Start] runs everything that `baton up` does inside the calling program, with the program's own functions
// available to the rules. A [Client] is how a partner publishes events and reads its inbox, and how a worker's
// app takes and does activities. It works the same against an embedded Baton and a cluster.
package baton
