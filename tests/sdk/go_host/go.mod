module go_host

go 1.18
