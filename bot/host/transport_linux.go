package host

import (
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// linuxTransport keeps a game's sockets out of Go's poller, which would wake
// the runtime for every packet. The poller sees one epoll descriptor per game.
// That holds a timer, exact to microseconds where Go's own are to a
// millisecond, and the sockets only while the game is eager.
//
// Calls that cannot block are raw, which spares waking the runtime's monitor thread.
type linuxTransport struct {
	file           *os.File
	poller         syscall.RawConn
	epoll, timer   int
	sockets        []*linuxSocket
	eager          bool
	epoch          time.Time
	epochMonotonic int64

	alarm unix.ItimerSpec
	armed bool
	sleep func(uintptr) bool // armThenWake, bound once
}

func newPlatformTransport() (transport, error) {
	t := &linuxTransport{epoch: time.Now(), eager: true}
	var now unix.Timespec // read second, so that no alarm rings before its deadline
	err := unix.ClockGettime(unix.CLOCK_MONOTONIC, &now)
	if err != nil {
		return nil, err
	}
	t.epochMonotonic, t.sleep = now.Nano(), t.armThenWake
	if t.timer, err = unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC); err != nil {
		return nil, err
	}
	if t.epoll, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC); err != nil {
		unix.Close(t.timer)
		return nil, err
	}
	nonblocking := unix.SetNonblock(t.epoll, true) // which makes os.NewFile hand it to the poller
	t.file = os.NewFile(uintptr(t.epoll), "game")
	t.poller, err = t.file.SyscallConn()
	if err := errors.Join(nonblocking, err, t.watch(t.timer, true), t.file.SetReadDeadline(time.Time{})); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *linuxTransport) close() {
	t.file.Close()
	unix.Close(t.timer)
}

func (t *linuxTransport) watch(fd int, on bool) error {
	if !on {
		return unix.EpollCtl(t.epoll, unix.EPOLL_CTL_DEL, fd, nil)
	}
	return unix.EpollCtl(t.epoll, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(fd)})
}

// wake leaves an expired deadline behind, so it works before wait as well as during it.
func (t *linuxTransport) wake() {
	_ = t.file.SetReadDeadline(t.epoch) // fails only once closed
}

func (t *linuxTransport) wait(deadline time.Time, eager bool) {
	if eager != t.eager {
		t.eager = eager
		for _, s := range t.sockets {
			s.failure = errors.Join(s.failure, t.watch(s.fd, eager))
		}
	}
	t.alarm, t.armed = unix.ItimerSpec{}, false
	if !deadline.IsZero() {
		t.alarm.Value = unix.NsecToTimespec(max(t.epochMonotonic+int64(deadline.Sub(t.epoch)), 1))
	}
	if t.poller.Read(t.sleep) != nil {
		_ = t.file.SetReadDeadline(time.Time{}) // fails only once closed
	}
}

// armThenWake is called before the goroutine parks and again when it wakes. It
// parks even with input waiting, so that a busy lobby lets other games' timers in.
func (t *linuxTransport) armThenWake(uintptr) bool {
	if t.armed {
		return true
	}
	t.armed = true
	if t.eager && t.inputWaiting() {
		t.alarm.Value = unix.Timespec{Nsec: 1}
	}
	_, _, errno := unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, uintptr(t.timer), unix.TFD_TIMER_ABSTIME, uintptr(unsafe.Pointer(&t.alarm)), 0, 0, 0)
	if errno != 0 {
		panic(errno) // only a wrong argument does this
	}
	return false
}

// inputWaiting finds input that came before the poller began to listen for it.
func (t *linuxTransport) inputWaiting() bool {
	var events [2]unix.EpollEvent // one may be the timer's, still ringing from last time
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(t.epoll), uintptr(unsafe.Pointer(&events)), uintptr(len(events)), 0, 0, 0)
	return errno != 0 || slices.ContainsFunc(events[:n], func(e unix.EpollEvent) bool { return int(e.Fd) != t.timer })
}

type linuxSocket struct {
	transport *linuxTransport
	fd        int
	failure   error
}

func (t *linuxTransport) adopt(conn net.Conn) (socket, error) {
	defer conn.Close() // the copy of its descriptor keeps the connection open
	raw, err := conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return nil, err
	}
	s := &linuxSocket{transport: t}
	err = raw.Control(func(fd uintptr) { s.fd, s.failure = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	if err := errors.Join(err, s.failure); err != nil {
		return nil, err
	}
	if t.eager {
		s.failure = t.watch(s.fd, true)
	}
	t.sockets = append(t.sockets, s)
	return s, nil
}

func (s *linuxSocket) read(p []byte) (int, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVFROM, uintptr(s.fd), uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), 0, 0, 0)
	if n == 0 {
		return 0, io.EOF
	}
	return s.outcome(n, errno)
}

func (s *linuxSocket) write(p []byte) (int, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(s.fd), uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), unix.MSG_NOSIGNAL, 0, 0)
	return s.outcome(n, errno)
}

func (s *linuxSocket) outcome(n uintptr, errno syscall.Errno) (int, error) {
	switch errno {
	case 0:
		return int(n), s.failure
	case unix.EAGAIN, unix.EINTR:
		return 0, s.failure
	default:
		return 0, errno
	}
}

func (s *linuxSocket) closeWrite() {
	_ = unix.Shutdown(s.fd, unix.SHUT_WR) // the full close follows anyway
}

func (s *linuxSocket) detach() (file *os.File, unread, unsent []byte, err error) {
	s.forget()
	return os.NewFile(uintptr(s.fd), "player"), nil, nil, nil
}

func (s *linuxSocket) close() {
	s.forget()
	unix.Close(s.fd)
}

func (s *linuxSocket) forget() {
	t := s.transport
	if t.eager {
		_ = t.watch(s.fd, false) // fails only if it is not watched
	}
	t.sockets = slices.DeleteFunc(t.sockets, func(other *linuxSocket) bool { return other == s })
}

// rawFile writes to the page cache without waking the runtime's monitor thread,
// which would cost more than the write. A stall then holds up other games too,
// but they would stall on the same disk, and the recorder makes it the only one.
type rawFile uintptr

func quickWriter(file *os.File) io.Writer { return rawFile(file.Fd()) }

func (f rawFile) Write(p []byte) (int, error) {
	n, _, errno := unix.RawSyscall(unix.SYS_WRITE, uintptr(f), uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)))
	switch {
	case errno != 0:
		return 0, errno
	case int(n) < len(p):
		return int(n), io.ErrShortWrite
	}
	return len(p), nil
}
