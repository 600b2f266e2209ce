package main

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/alecthomas/kong"
	"github.com/dustin/go-humanize"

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

// size is a number of bytes above 0, such as 256KiB.
type size int

func (s *size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n == 0 || n > math.MaxInt/4 || bytes.ContainsRune(text, ',') {
		return fmt.Errorf("expected a size above 0, such as 256KiB or 4MiB, and not %q", text)
	}
	*s = size(n)
	return nil
}

// count is a whole number above 0.
type count int

func (c *count) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(string(text))
	if err != nil || n <= 0 {
		return fmt.Errorf("expected a whole number above 0, and not %q", text)
	}
	*c = count(n)
	return nil
}
