# Builds libtrack. `make help` lists the targets; docs/internals/contributing.md explains more.

VERSION := 0.2.0
SOVERSION := 0
PREFIX ?= /usr/local
BUILD ?= $(if $(SANITIZE),build/sanitize,build)
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
OBJCOPY ?= objcopy

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules --no-print-directory

include scripts/build.mk scripts/install.mk scripts/develop.mk
