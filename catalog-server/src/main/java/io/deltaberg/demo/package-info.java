/** The sample lake that {@code deltaberg demo} writes with Delta Kernel. */
package io.deltaberg.demo;
