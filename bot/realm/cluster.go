package realm

// Pool counts the hosting accounts that are logged on, and those of them without a lobby.
func (r *Realm) Pool() (online, free int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range r.hostAccounts() {
		if a.link != nil {
			if online++; a.listing == nil {
				free++
			}
		}
	}
	return online, free
}

// poolOnly is true on a cluster's host, whose manager has the chat account.
func (o Options) poolOnly() bool { return o.Account == (Account{}) && len(o.HostAccounts) > 0 }
