package io.deltaberg.storage.s3;

import static java.util.Objects.requireNonNullElse;

import io.deltaberg.config.StorageSettings;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

/** Adds the headers without which some buckets deny a request. */
record S3RequestHeaders(StorageSettings settings) implements ExecutionInterceptor {
  @Override
  public SdkHttpRequest modifyHttpRequest(
      Context.ModifyHttpRequest call, ExecutionAttributes attributes) {
    SdkHttpRequest.Builder request = call.httpRequest().toBuilder();
    if (Boolean.TRUE.equals(settings.requesterPays())) {
      request.putHeader("x-amz-request-payer", "requester");
    }
    // S3 rejects the encryption headers on every other call, the parts of an upload included.
    boolean createsObject =
        call.request() instanceof PutObjectRequest
            || call.request() instanceof CreateMultipartUploadRequest;
    if (createsObject && (settings.encryption() != null || settings.kmsKey() != null)) {
      request.putHeader(
          "x-amz-server-side-encryption", requireNonNullElse(settings.encryption(), "aws:kms"));
      if (settings.kmsKey() != null) {
        request.putHeader("x-amz-server-side-encryption-aws-kms-key-id", settings.kmsKey());
      }
    }
    return request.build();
  }
}
