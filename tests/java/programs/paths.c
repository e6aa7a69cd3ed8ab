#include <jni.h>

__attribute__((noinline)) void in_between(JNIEnv *jni, jclass paths) {
    jmethodID method = (*jni)->GetStaticMethodID(jni, paths, "calledFromC", "()V");
    (*jni)->CallStaticVoidMethod(jni, paths, method);
    __asm__ volatile("");
}

JNIEXPORT void JNICALL Java_known_Paths_throughC(JNIEnv *jni, jclass paths) {
    in_between(jni, paths);
    __asm__ volatile(""); // keeps the call from becoming a jump
}
