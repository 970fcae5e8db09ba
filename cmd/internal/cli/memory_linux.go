package cli

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// fromUlimit returns what ulimit -v and -d leave, beside the addresses that Go reserves at its start.
func fromUlimit() (uint64, error) {
	var addresses, heap syscall.Rlimit
	var pages uint64
	statm, readErr := os.ReadFile("/proc/self/statm")
	_, scanErr := fmt.Sscan(string(statm), &pages)
	err := errors.Join(readErr, scanErr, syscall.Getrlimit(syscall.RLIMIT_AS, &addresses), syscall.Getrlimit(syscall.RLIMIT_DATA, &heap))
	const arena = 64 << 20 // the part of those addresses that is the heap's
	reserved := max(pages*uint64(os.Getpagesize()), arena) - arena
	free := addresses.Cur - min(reserved, addresses.Cur)
	return min(free-free/8, heap.Cur), err // large blocks leave gaps between them
}
