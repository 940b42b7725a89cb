package doctor

import "golang.org/x/sys/windows"

const errAddressInUse = windows.WSAEADDRINUSE

func freeSpace(dir string) (free uint64, err error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return free, err
}

func descriptorLimit() uint64 { return 0 }
