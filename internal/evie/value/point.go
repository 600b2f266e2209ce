package value

import "fmt"

// Point is a place on the earth, in degrees.
type Point struct{ Lat, Lon float64 }

// NewPoint returns the point, if there is one.
func NewPoint(lat, lon float64) (Point, error) {
	if onEarth := lat >= -90 && lat <= 90 && lon >= -180 && lon <= 180; !onEarth {
		return Point{}, fmt.Errorf("there is no point at lat %v, lon %v; lat is -90 to 90, and lon -180 to 180", lat, lon)
	}
	return Point{lat, lon}, nil
}
