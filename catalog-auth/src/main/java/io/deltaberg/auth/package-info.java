package io.deltaberg.auth;
