package check

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/evie/program"
	"github.com/baton/baton/internal/evie/syntax"
	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

// packageContext checks `package a.b with (…)`, which holds for every activity that the package declares.
func (c *checker) packageContext() {
	if c.file.Package == nil || c.file.Package.Context == nil {
		return
	}
	c.place = place{limited: "a package's context"}
	p := c.file.pack
	for _, setting := range c.context(c.file.Package.Context, nil) {
		if slices.ContainsFunc(p.context, func(other program.Argument) bool { return other.Field == setting.Field }) {
			c.errorf(c.file.Package.Context, "%s is already set for the package %s; set it in one file", setting.Field.Name, p.name)
			continue
		}
		p.context = append(p.context, setting)
	}
}

// context checks a `with (…)`, which may be nil, and judges the settings that are constants.
func (c *checker) context(list *syntax.Arguments, activity *types.Activity) []program.Argument {
	if list == nil {
		return nil
	}
	return c.arguments(types.Context, list, "setting", func(at *syntax.Argument, setting program.Argument) {
		v := c.evaluate(at.Value, setting.Value)
		if problem := c.judgeSetting(setting.Field.Name, v); problem != "" {
			c.errorf(at.Value, "%s", problem)
		} else if activity != nil {
			c.staff.checkSetting(c, at, v, activity)
		}
	})
}

var (
	settingChoices = map[string][]string{
		"formFactors": {"phone", "tablet", "wearable", "desktop"},
		"networks":    {"wifi", "cellular", "wired"},
		"onSilence":   {"delegate", "keep"},
	}
	leastSetting = map[string]int64{"battery": 0, "minUsers": 1, "maxOffers": 1, "maxShutdowns": 0}
)

func (c *checker) judgeSetting(name string, v value.Value) (problem string) {
	switch v := v.(type) {
	case value.Collection:
		for element := range v.All() {
			problem = cmp.Or(problem, c.judgeSetting(name, element))
		}
	case string:
		if choices := settingChoices[name]; choices != nil && !slices.Contains(choices, v) {
			return fmt.Sprintf("%s has no choice %q%s", name, v, c.hint(v, slices.Values(choices), "choose "+listed(choices, "or")))
		}
	case int64:
		if least, bounded := leastSetting[name]; bounded && v < least {
			return fmt.Sprintf("%s must be at least %d", name, least)
		}
		if name == "battery" && v > 100 {
			return "battery is a percentage, from 0 to 100"
		}
	case float64:
		if v < 0 {
			return name + " cannot be negative"
		}
	case time.Duration:
		if v < 0 || v == 0 && name != "grace" {
			return name + " must be longer than zero"
		}
	}
	return problem
}
