package natslink

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// Users gives the list of users for a NATS server's config. It holds no secret.
func (r *Roster) Users() (string, error) {
	members, err := r.members()
	return r.users(members), err
}

func (r *Roster) users(members []member) string {
	var b strings.Builder
	public, _ := r.own.Secret.user()
	fmt.Fprintf(&b, "users = [\n  # the manager\n  { nkey: %s }\n", public)
	for _, m := range members {
		public, _ := m.Secret.user()
		publish, subscribe := permissions(m.Name)
		fmt.Fprintf(&b, "  # %s\n  { nkey: %s, permissions: {\n    publish: [\"%s\"]\n    subscribe: [\"%s\"]\n  } }\n",
			m.Name, public, strings.Join(publish, `", "`), strings.Join(subscribe, `", "`))
	}
	return b.String() + "]\n"
}

// permissions confine a host to its own subjects, inbox and bucket. It can neither make nor change a stream.
func permissions(host string) (publish, subscribe []string) {
	stream := "OBJ_" + bucketName(host)
	return []string{
		upSubject(host),
		"$O." + bucketName(host) + ".>",
		"$JS.API.STREAM.INFO." + stream,
		"$JS.API.STREAM.PURGE." + stream,
		"$JS.API.DIRECT.GET." + stream + ".>",
		"$JS.API.CONSUMER.CREATE." + stream + ".>",
		"$JS.API.CONSUMER.DELETE." + stream + ".*",
		"$JS.FC." + stream + ".*.*", // flow control, in its two forms
		"$JS.FC.*.*." + stream + ".*.*",
	}, []string{downSubject(host), inboxPrefix(host) + ".>"}
}

const (
	serverStartLimit = 30 * time.Second
	handshakeLimit   = 5 * time.Second
	reconnectPause   = 250 * time.Millisecond
	pingInterval     = 5 * time.Second
)

func (r *Roster) serverOptions(members []member) (*server.Options, error) {
	host, portText, _ := net.SplitHostPort(r.opts.Listen) // Complete has checked it
	port, _ := strconv.Atoi(portText)
	opts := &server.Options{
		Host: host, Port: port, NoSigs: true, JetStream: true, StoreDir: filepath.Join(r.dir, "nats"),
		// Each bucket has its own limit. The server would reserve them all against the free disk.
		JetStreamMaxStore: math.MaxInt64 / 2, JetStreamMaxMemory: 64 << 20,
		TLSTimeout: handshakeLimit.Seconds(),
		TLSConfig: &tls.Config{
			MinVersion:   tls.VersionTLS13,
			Certificates: []tls.Certificate{{Certificate: [][]byte{r.own.Certificate}, PrivateKey: r.own.Secret.serverKey()}},
		},
	}
	return opts, opts.ProcessConfigString("authorization {\n" + r.users(members) + "}\n")
}

func (r *Roster) startServer(members []member, log *slog.Logger) (*server.Server, error) {
	opts, err := r.serverOptions(members)
	if err != nil {
		return nil, err
	}
	s, err := server.NewServer(opts)
	if err != nil {
		return nil, err
	}
	logger := &serverLog{log: log.With("part", "nats")}
	s.SetLogger(logger, false, false)
	s.Start()
	if fatal := logger.fatal.Load(); fatal != nil {
		err = errors.New(*fatal)
	} else if !s.ReadyForConnections(serverStartLimit) {
		err = errors.New("it did not come up")
	}
	if err != nil {
		s.Shutdown()
		return nil, fmt.Errorf("the NATS server on %s: %w", r.opts.Listen, err)
	}
	return s, nil
}

// serverLog implements server.Logger. What strangers can cause at will stays out of the usual log.
type serverLog struct {
	log   *slog.Logger
	fatal atomic.Pointer[string]
}

func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}

func (l *serverLog) Warnf(format string, v ...any) {
	l.log.Warn("the server warns", "text", fmt.Sprintf(format, v...))
}

func (l *serverLog) Errorf(format string, v ...any) {
	l.log.Debug("the server refused or failed", "text", fmt.Sprintf(format, v...))
}

func (l *serverLog) Fatalf(format string, v ...any) {
	l.fatal.Store(new(fmt.Sprintf(format, v...)))
	l.log.Error("the server failed", "text", *l.fatal.Load())
}

// connect returns at once, and the connection then tries for ever.
func (inv invitation) connect(log *slog.Logger, more ...nats.Option) (*nats.Conn, error) {
	var last atomic.Value
	complain := func(_ *nats.Conn, err error) {
		switch {
		case err == nil || last.Swap(err.Error()) == err.Error():
		case errors.Is(err, nats.ErrAuthorization):
			log.Error("NATS refuses these credentials: they are revoked, or an outside cluster lacks the output of wisp cluster users")
		default:
			log.Warn("trouble with NATS", "error", err)
		}
	}
	return nats.Connect(strings.Join(inv.Servers, ","), append([]nats.Option{
		nats.Name("wisp " + inv.Name), nats.Nkey(inv.Secret.user()), nats.Secure(inv.tls()), nats.CustomInboxPrefix(inboxPrefix(inv.Name)),
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(), nats.Timeout(handshakeLimit),
		nats.ReconnectWait(reconnectPause), nats.ReconnectJitter(reconnectPause, reconnectPause), nats.PingInterval(pingInterval),
		nats.ReconnectBufSize(-1), // calls are repeated anyway, and what waited would be stale
		nats.DisconnectErrHandler(complain), nats.ReconnectErrHandler(complain),
		nats.ErrorHandler(func(c *nats.Conn, _ *nats.Subscription, err error) { complain(c, err) }),
	}, more...)...)
}
