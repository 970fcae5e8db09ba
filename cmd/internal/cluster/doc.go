// Package cluster runs plume's jobs on Temporal.
//
// A client puts a spec and the shards of its panels in a folder of the store, and starts
// a workflow. The workflow takes the job through four stages of activities: plan each fit,
// train each member, merge each fit's members, predict each shard. It then keeps the
// results until the client has collected them, and removes the folder. Payloads hold only
// the folder's name and numbers.
//
// A nightly run is one activity that runs plume's own nightly step, and is itself the
// client of a job for each thing that it trains or predicts.
package cluster
