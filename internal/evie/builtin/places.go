package builtin

import (
	"github.com/golang/geo/s2"

	"github.com/baton/baton/internal/evie/value"
)

// earthRadius is the mean radius, in metres.
const earthRadius = 6_371_008.8

var placeFunctions = []*Function{
	quick("point point(float lat, float lon)", "A place, in degrees.",
		func(c call) (value.Value, error) { return value.NewPoint(c.float(0), c.float(1)) }),
	quick("float lat(point p)", "The latitude.", of1(func(p value.Point) float64 { return p.Lat })),
	quick("float lon(point p)", "The longitude.", of1(func(p value.Point) float64 { return p.Lon })),
	quick("float distance(point a, point b)", "Metres along a great circle.", of2(func(a, b value.Point) float64 {
		return s2.LatLngFromDegrees(a.Lat, a.Lon).Distance(s2.LatLngFromDegrees(b.Lat, b.Lon)).Radians() * earthRadius
	})),
	quick("float km(float x)", "`x` kilometres, in metres.",
		try1(func(x float64) (float64, error) { return value.FloatOf(x * 1000) })),
}
