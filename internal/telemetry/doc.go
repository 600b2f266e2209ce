// Package telemetry turns what partitions do into OpenTelemetry spans and metrics, through the global
// providers. Until package export installs real ones, it only passes trace context on.
package telemetry

const scope = "github.com/baton/baton"
