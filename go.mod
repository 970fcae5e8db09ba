module github.com/plume-forecast/plume

go 1.26.0
