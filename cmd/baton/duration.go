package main

import (
	"reflect"
	"time"

	"github.com/alecthomas/kong"

	"github.com/baton/baton/internal/evie/value"
)

// durationFlags reads a flag as a duration in data is read, whose message says what to type in place of "7d".
var durationFlags = kong.TypeMapper(reflect.TypeFor[time.Duration](), kong.MapperFunc(func(c *kong.DecodeContext, flag reflect.Value) error {
	var text string
	if err := c.Scan.PopValueInto("duration", &text); err != nil {
		return err
	}
	d, err := value.ParseDuration(text)
	flag.SetInt(int64(d))
	return err
}))
