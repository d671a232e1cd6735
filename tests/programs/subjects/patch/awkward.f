C     As awkward.c, in fixed form.
      PROGRAM AWKWARD
      INTEGER A(20000), I, T, TOTALA, TOTALB, TOTALC, TOTALD
      DO 10 I = 1, 20000 ! threaded
        A(I) = I
   10 CONTINUE
      DO 20 T = 1, 2
        DO 20 I = 1, 20000
          A(I) = A(I) * 2 - T
   20 CONTINUE
      TOTALA = 0
      TOTALB = 0
      TOTALC = 0
      TOTALD = 0
        DO I = 1, ! threaded
     &    20000
          TOTALA = TOTALA + A(I)
          TOTALB = TOTALB + MOD(A(I), 2)
          TOTALC = TOTALC + MOD(A(I), 3)
          TOTALD = TOTALD + MOD(A(I), 5)
        END DO
      PRINT '(4I12)', TOTALA, TOTALB, TOTALC, TOTALD
      END
