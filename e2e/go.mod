// This module is only built within go.work, which gives it the root module and the versions that Baton ships with.
module github.com/baton/baton/e2e

go 1.26.0

require (
	github.com/anishathalye/porcupine v1.3.1
	github.com/rogpeppe/go-internal v1.16.0
)
