module quamina-peer

go 1.24

require quamina.net/go/quamina v1.5.2-0.20260219224429-4b74c3864009
