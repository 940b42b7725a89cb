//go:build unix

package doctor

import "syscall"

const errAddressInUse = syscall.EADDRINUSE

func freeSpace(dir string) (uint64, error) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(dir, &disk)
	return disk.Bavail * uint64(disk.Bsize), err
}

// descriptorLimit is 0 for none. Go has raised the soft limit to the hard one by now.
func descriptorLimit() uint64 {
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // fails only for an unknown resource
	return limit.Cur
}
