//go:build !linux

package host

import (
	"io"
	"os"
)

func newPlatformTransport() (transport, error) { return newPortableTransport() }

func quickWriter(file *os.File) io.Writer { return file }
