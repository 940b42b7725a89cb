//go:build !linux

package host

func newPlatformTransport() (transport, error) { return newPortableTransport() }
