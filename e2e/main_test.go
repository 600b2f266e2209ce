// Package e2e tests the real binary from outside, as its users meet it.
package e2e

import (
	"testing"

	"github.com/baton/baton/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
