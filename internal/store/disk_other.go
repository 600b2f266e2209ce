//go:build !(linux || darwin || freebsd)

package store

func freeBytes(string) (int64, bool) { return 0, false }
